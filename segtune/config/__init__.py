"""From names, YAML files and command-line overrides to typed objects."""

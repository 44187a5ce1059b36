"""The `yolo-viz` command. Each subcommand imports its library when it runs, so that `--help` is quick."""

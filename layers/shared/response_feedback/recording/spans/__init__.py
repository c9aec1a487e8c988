"""Count model and tool calls from OpenTelemetry's spans. Only this package imports that library."""

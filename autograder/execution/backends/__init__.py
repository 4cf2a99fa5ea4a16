"""How a student's process is started, confined and measured: on Linux, or not at all."""

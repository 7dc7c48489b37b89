"""Worker processes, which let one program use several cores."""

"""Connections: accepting them, reading HTTP from them, and cutting those that stall."""

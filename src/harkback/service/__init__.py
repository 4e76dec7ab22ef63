"""The one core that every hook, tool, command and page goes through."""

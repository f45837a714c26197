"""The default English model: data only. Its licence and credits are in CREDITS.md."""

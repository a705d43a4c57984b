"""The compiled simulator, which builds a schedule one decision at a time, with its rules and features."""

"""Python for a model to work over more memory than fits in a prompt. It needs `scrubjay[sandbox]`."""

"""The pages that `scrubjay view` opens. They are made here, and a small script keeps them fresh."""

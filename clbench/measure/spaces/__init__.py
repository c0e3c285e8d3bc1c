"""Where the arrays of a case live, and how they are filled, compared and copied there."""

"""Each way of writing an assignment. It loads one, and supplies its judge."""

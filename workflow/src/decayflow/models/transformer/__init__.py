"""The decay transformer: attention over objects, then a parse of the event by its decay trees."""

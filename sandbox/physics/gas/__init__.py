"""Many hard balls in free flight: an exact path whose cost for an impact does not grow with their number."""

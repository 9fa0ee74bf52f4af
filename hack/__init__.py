"""Tools for working on Onelane. None of this is shipped, and none of it imports from tests/."""

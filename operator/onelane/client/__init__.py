"""The Python API of Onelane, on which the commands are built too."""

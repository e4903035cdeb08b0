"""Word spaces: the type, its files, and the ways to build and judge one."""

"""What the `rpi` commands show. Lowest layer first: abi/ and arm/, gdb_api/, views."""

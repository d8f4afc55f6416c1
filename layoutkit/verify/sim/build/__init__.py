"""From a topology to the tables that the kernels run."""

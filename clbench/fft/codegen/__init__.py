"""From passes to the source of their kernels. Nothing here touches a device."""

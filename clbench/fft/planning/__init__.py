"""From a problem to its passes. Nothing here touches a device."""

"""Tables, plots and the HTML page. Nothing here needs OpenCL."""

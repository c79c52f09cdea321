"""Results as plotly figures. Each experiment's module here has `View` and `PLOTS`."""

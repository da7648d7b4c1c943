"""Boosted decision trees, with XGBoost and without torch."""

"""From scores to numbers with uncertainties: metrics, comparisons, claims and fits."""

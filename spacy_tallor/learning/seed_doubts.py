def doubt_seeds(items, *a):
    return items

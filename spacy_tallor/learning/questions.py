def choose_questions(*a):
    return []

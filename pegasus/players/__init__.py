"""The expert: a small neural net that scores each option of a choice, and the learner that trains it.

`senses` names what it can notice, `noticing` reads that from a game, `net` scores the options, and `expert` chooses.
`learner` trains it, through the compiled batches of `practice`. The rules know nothing of any of this.
"""

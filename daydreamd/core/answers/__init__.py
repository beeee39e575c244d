"""What a model makes of a pair: the generator, the critic, and the gate against repeats."""

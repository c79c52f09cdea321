"""The compiled reservoir update.

`run` decides how to cover the input, `layout` lays the weights out, `loops` is the update
itself, and `tiles` and `vectors` give it the processor's vector instructions. `compiling`
keeps the machine code on disk.
"""

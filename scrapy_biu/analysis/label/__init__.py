"""The main-content label. `choice.main_labels` is the way in, and a page takes four steps:

1. `layout` measures its lines and the boxes around them.
2. `features` turns those measurements into a row of numbers for each line.
3. `network` gives each line its chances: a first guess, and then one in the `context` of that.
4. `choice` decides on the labels, within the region that is the page's document.
"""

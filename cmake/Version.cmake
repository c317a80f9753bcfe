# Of the whole project, and of the graph library when that is built alone.
set(STRUCTURIZE_VERSION 0.1.0)

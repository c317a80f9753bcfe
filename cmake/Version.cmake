# Of the whole project, and of the graph library when that is built alone.
set(STRUCTURIZE_VERSION 0.2.0)
# Before 1.0, a compiled client is rebuilt for each minor release.
set(STRUCTURIZE_SOVERSION 0.2)

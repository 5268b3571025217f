"""`solve --sufficient`: a readable formula that is proved to be enough."""

"""Copy each thumb's turn facts onto it, so that a report need not read cost rows.

A thumb is stamped once it and its last cost row have settled, and rechecked for a day. A stamp is
outdated if it is of version 1, lacks an own dimension, or predates the last click. Readers then
join afresh. Users take turns, so that one user's flood cannot hold up the rest.
"""

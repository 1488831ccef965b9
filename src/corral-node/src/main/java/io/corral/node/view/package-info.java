/**
 * What the command line makes of a node's replies: tables and figures. It does no I/O of its own,
 * and uses nothing of {@code io.corral.node}.
 */
@NullMarked
package io.corral.node.view;

import org.jspecify.annotations.NullMarked;

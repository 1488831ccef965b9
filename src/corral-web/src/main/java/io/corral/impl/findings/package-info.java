/**
 * What is the matter with a cluster, read from its status. The status page and the command line
 * show the same findings. It does no I/O.
 */
@NullMarked
package io.corral.impl.findings;

import org.jspecify.annotations.NullMarked;

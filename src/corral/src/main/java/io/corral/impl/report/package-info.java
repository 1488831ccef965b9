/**
 * Puts the nodes' answers together: a key's copies, the hot keys, missing nodes, and options that
 * differ.
 */
@NullMarked
package io.corral.impl.report;

import org.jspecify.annotations.NullMarked;

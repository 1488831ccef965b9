/** What all measurements share: arguments, measured JVMs, rounds, medians, tables and charts. */
@NullMarked
package io.corral.cluster.bench.harness;

import org.jspecify.annotations.NullMarked;

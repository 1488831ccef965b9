/**
 * What runs inside a measured JVM: each contender behind one interface, and the work that is timed.
 * A peer's classpath has no Vert.x, so all but the clients use only the JDK and JMH.
 */
@NullMarked
package io.corral.cluster.bench.contenders;

import org.jspecify.annotations.NullMarked;

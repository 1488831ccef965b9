/** What the charts of the docs have in common. It uses only the JDK. */
@NullMarked
package io.corral.cluster.chart;

import org.jspecify.annotations.NullMarked;

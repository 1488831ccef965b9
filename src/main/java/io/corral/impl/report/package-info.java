/** The JSON of {@code status}, {@code inspect} and {@code top}, put together from every node's. */
@NullMarked
package io.corral.impl.report;

import org.jspecify.annotations.NullMarked;

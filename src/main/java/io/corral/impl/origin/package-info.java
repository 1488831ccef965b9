/** The three kinds of loader, Java, event bus and URL, each as the loop's {@code Origin}. */
@NullMarked
package io.corral.impl.origin;

import org.jspecify.annotations.NullMarked;

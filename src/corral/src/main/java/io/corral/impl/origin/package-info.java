/**
 * Java, event-bus and URL loaders and writers, each as the loop's {@code Origin} or {@code Sink}.
 */
@NullMarked
package io.corral.impl.origin;

import org.jspecify.annotations.NullMarked;

/** Answers an HTTP request with a cached value, and says who may keep it for how long. */
@NullMarked
package io.corral.impl.http;

import org.jspecify.annotations.NullMarked;

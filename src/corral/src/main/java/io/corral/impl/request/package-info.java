/**
 * Gathers and checks what others send, and refuses it with a {@code CorralException}. It uses
 * {@code config}.
 */
@NullMarked
package io.corral.impl.request;

import org.jspecify.annotations.NullMarked;

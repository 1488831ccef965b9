/** The built-in codecs, and what stored bytes mean to clients that have no codec. */
@NullMarked
package io.corral.impl.codec;

import org.jspecify.annotations.NullMarked;

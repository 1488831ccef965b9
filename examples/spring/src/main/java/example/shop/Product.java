package example.shop;

import java.io.Serializable;

/**
 * Corral does not need {@code Serializable}. Spring's Redis cache, which it is compared with, does.
 */
public record Product(long id, String name, int price) implements Serializable {}

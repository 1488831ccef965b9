package example.catalog;

import java.util.List;

/** A page of cards, and whether another follows it. */
public record Shelf(String title, List<Card> cards, boolean more) {}

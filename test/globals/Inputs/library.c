char table[10] = "table";
__attribute__((weak)) char merged[10];

char *table_address(void) { return table; }
char merged_at(int index) { return merged[index]; }

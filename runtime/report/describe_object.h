/* report/describe_object.h: words a diagnosed fault, and adds the history of the object that it
 * concerns. The caller holds the report lock. */
#pragma once
#include "report/finding.h"

/* Sets the kind, the class and the sentence for a fault that has a verdict on an object. */
void describe_object(struct finding *f);
/* Sets the sentence for any other fault. */
void describe_access(struct finding *f);
/* Adds all that is known of an address, for a debugger. */
void describe_address(struct finding *f, uintptr_t address);
/* Adds to the finding's words the sentence that says what is wrong with the fault's access. */
void describe_bad_access(struct finding *f);

#include "recorder/site.h"

#include "codec/tables.h"
#include "recorder/store.h"
#include "support/module.h"
#include <dlfcn.h>

enum {
    SITE_SEEN = 1 << 0,
    SITE_IN_BINDING = 1 << 1,
    SITE_NAMED = 1 << 2,
    SITE_JUDGED = 1 << 3,
    SITE_QUERY = 1 << 4
};

static uintptr_t remember(recording *self, const void *site, uintptr_t traits) {
    map_put(&self->sites, (uintptr_t)site, (void *)traits);
    return traits;
}

static uintptr_t traits_of(recording *self, const void *site) {
    uintptr_t traits = (uintptr_t)map_get(&self->sites, (uintptr_t)site);
    if (LIKELY(traits))
        return traits;
    module holder;
    if (module_holding((uintptr_t)site, &holder) && module_is_binding(holder.path))
        traits = SITE_IN_BINDING;
    return remember(self, site, traits | SITE_SEEN);
}

bool site_is_in_binding(recording *self, const void *site) {
    return this_thread.binding.is_entered || (traits_of(self, site) & SITE_IN_BINDING);
}

/* The queries themselves have no stubs. The binding of a call has that call's name in its own. */
bool site_is_binding_query(recording *self, const void *site, unsigned label) {
    if (this_thread.binding.is_entered)
        return true;
    uintptr_t traits = traits_of(self, site);
    if ((traits & (SITE_IN_BINDING | SITE_JUDGED)) == SITE_IN_BINDING) {
        const char *name = signature_table[signature_table[label]->base_label]->name + strlen("MPI_");
        Dl_info found;
        bool is_query = dladdr(site, &found) && found.dli_sname && !strcasestr(found.dli_sname, name);
        traits = remember(self, site, traits | SITE_JUDGED | (is_query ? SITE_QUERY : 0));
    }
    if (!(traits & SITE_QUERY))
        self->own_sites[hash_slot((uintptr_t)site, OWN_SITE_BITS)] = site;
    return traits & SITE_QUERY;
}

static void explain(const void *site) {
    module holder;
    if (!module_holding((uintptr_t)site, &holder))
        return;
    char path[PATH_MAX], build_id[BUILD_ID_TEXT];
    module_file(&holder, path);
    module_build_id(&holder, build_id);
    store_fact_once(&(fact){.type = FACT_ADDRESS,
                            .key = (uintptr_t)site,
                            .offset = (uintptr_t)site - holder.bias,
                            .name = path,
                            .value = build_id});
}

void site_name_function(recording *self, const void *function) {
    uintptr_t traits = traits_of(self, function);
    if (LIKELY(traits & SITE_NAMED))
        return;
    Dl_info found;
    bool is_named = dladdr(function, &found) && found.dli_sname && found.dli_saddr == function;
    store_fact_once(&(fact){
        .type = FACT_NAME, .key = (uintptr_t)function, .name = is_named ? found.dli_sname : "(none)"});
    explain(function);
    remember(self, function, traits | SITE_NAMED);
}

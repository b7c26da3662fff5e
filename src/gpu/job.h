/* Passes that are bound to their resources, and can be recorded a part at a time. */
#ifndef IBL_GPU_JOB_H
#define IBL_GPU_JOB_H

#include "gpu/plan.h"

/* A tree, the harmonics, and three for each level. */
#define IBL_GPU_MAX_STEPS (IBL_GPU_MAX_TREE_PASSES + 1 + 3 * IBL_MAX_LEVELS)

/* What a kernel does not use may be left zero. */
typedef struct ibl_gpu_bindings {
    VkDescriptorImageInfo source, image;
    VkDescriptorBufferInfo tree, samples, buffer;
} ibl_gpu_bindings;

typedef struct ibl_gpu_step {
    ibl_gpu_pass pass;
    VkPipeline pipeline;
    VkDescriptorSet set;
    bool waits; /* for all the steps before it */
} ibl_gpu_step;

typedef struct ibl_gpu_job {
    ibl_vulkan *vulkan; /* all that has to be set at first */
    VkDescriptorPool pool;
    ibl_gpu_step steps[IBL_GPU_MAX_STEPS + 1];
    uint32_t step_count;
    uint32_t next_step, next_group; /* where recording goes on */
} ibl_gpu_job;

/* Leaves out a pass that has nothing to do. */
ibl_status ibl_gpu_job_add(ibl_context *context, ibl_gpu_job *job, const ibl_gpu_pass *pass,
                           const ibl_gpu_bindings *bindings);

/* Makes the passes that are added next wait for those before. */
void ibl_gpu_job_wait(ibl_gpu_job *job);

/* Later passes wait for the tree. */
ibl_status ibl_gpu_job_add_tree(ibl_context *context, ibl_gpu_job *job,
                                const ibl_gpu_tree_plan *tree, const ibl_gpu_bindings *bindings);

/* Leaves the job empty, and ready for other passes. */
void ibl_gpu_job_clear(ibl_gpu_job *job);

/* Of all that remains to be recorded before `end_step`. */
uint64_t ibl_gpu_job_cost(const ibl_gpu_job *job, uint32_t end_step);

/* Records workgroups until their cost reaches `budget`, or `end_step` is next. */
void ibl_gpu_job_record(ibl_gpu_job *job, VkCommandBuffer commands, uint32_t end_step,
                        uint64_t budget);

#endif

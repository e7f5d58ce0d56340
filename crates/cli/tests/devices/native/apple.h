// Just enough of Foundation, Metal and Dispatch for clang to check ggml-metal's Objective-C. Methods go undeclared.
#pragma once

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define nil ((void *) 0)
#define YES true
#define NO false
#define TARGET_OS_OSX 1
#define Block_copy(block) (block)
#define Block_release(block) (void) (block)
#define DISPATCH_QUEUE_CONCURRENT nil
#define DISPATCH_TIME_FOREVER 0

typedef bool BOOL;
typedef long NSInteger;
typedef unsigned long NSUInteger, vm_address_t, MTLCommandBufferStatus, MTLLanguageVersion, MTLResourceOptions;
typedef int kern_return_t, vm_map_t;
typedef void *dispatch_queue_t, *dispatch_group_t, *dispatch_semaphore_t;
typedef struct { NSUInteger location, length; } NSRange;
void * dispatch_queue_create(const char *, void *), * dispatch_group_create(void), * dispatch_get_global_queue(int, int), * dispatch_semaphore_create(int);

@interface NSObject @end
@interface NSString : NSObject @property NSUInteger length; @end
@interface NSMutableString : NSString @end
@interface NSNumber : NSObject + (NSNumber *)numberWithInt:(int)value; - (int)intValue; @end
@interface NSArray<T> : NSObject + (id)arrayWithObjects:(const id *)objects count:(NSUInteger)count; - (T)objectAtIndexedSubscript:(NSUInteger)index; @property NSUInteger count; @end
@interface NSMutableArray<T> : NSArray<T> @end
@interface NSDictionary<K, V> : NSObject
+ (id)dictionaryWithObjects:(const id *)objects forKeys:(const id *)keys count:(NSUInteger)count;
- (V)objectForKey:(K)key;
- (V)objectForKeyedSubscript:(K)key;
@end
@interface NSMutableDictionary<K, V> : NSDictionary<K, V> - (void)setObject:(V)value forKeyedSubscript:(K)key; @end
@interface NSSet<T> : NSObject @end
@interface NSMutableSet<T> : NSSet<T> @end
@interface NSError : NSObject @property id localizedDescription; @end
@interface NSScanner : NSObject @property id charactersToBeSkipped; @end
@interface NSLock : NSObject @end
@interface NSURL : NSObject @end
@interface NSBundle : NSObject @end
@interface NSCharacterSet : NSObject @end
@interface NSFileManager : NSObject @end
@interface NSProcessInfo : NSObject + (NSProcessInfo *)processInfo; - (NSArray *)arguments; @end
extern NSString *NSLocalizedDescriptionKey, *NSFileType, *NSFileTypeSymbolicLink;

@interface MTLFunctionConstantValues : NSObject @end
@interface MTLCompileOptions : NSObject @property MTLLanguageVersion languageVersion; @property id preprocessorMacros; @end
@interface MTLCaptureManager : NSObject @end
@interface MTLCaptureDescriptor : NSObject @property id captureObject, outputURL; @property int destination; @end
@protocol MTLDevice
- (BOOL)supportsFamily:(NSInteger)family;
@property BOOL hasUnifiedMemory;
@property NSUInteger maxBufferLength, maxThreadgroupMemoryLength, recommendedMaxWorkingSetSize, currentAllocatedSize;
@end
@protocol MTLComputePipelineState @property NSUInteger maxTotalThreadsPerThreadgroup, threadExecutionWidth; @end
@protocol MTLCommandBuffer - (MTLCommandBufferStatus)status; - (NSError *)error; @end
@protocol MTLSharedEvent @property uint64_t signaledValue; @end
@protocol MTLBuffer @end
@protocol MTLLibrary @end
@protocol MTLFunction @end
@protocol MTLCommandQueue @end
@protocol MTLCaptureScope @end
@protocol MTLBlitCommandEncoder @end
@protocol MTLComputeCommandEncoder @end
NSArray * MTLCopyAllDevices(void);
id<MTLDevice> MTLCreateSystemDefaultDevice(void);
enum {
    KERN_SUCCESS, VM_FLAGS_ANYWHERE, QOS_CLASS_DEFAULT, QOS_CLASS_USER_INITIATED, NSUTF8StringEncoding,
    MTLBarrierScopeBuffers, MTLCaptureDestinationGPUTraceDocument, MTLDispatchTypeConcurrent,
    MTLCommandBufferStatusCompleted, MTLCommandBufferStatusError, MTLCommandBufferStatusNotEnqueued,
    MTLDataTypeBool, MTLDataTypeInt, MTLDataTypeShort, MTLResourceStorageModePrivate, MTLResourceStorageModeShared,
    MTLGPUFamilyApple1, MTLGPUFamilyApple6, MTLGPUFamilyApple7, MTLGPUFamilyCommon1,
};

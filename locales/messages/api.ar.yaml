api.title.400: تعذّرت قراءة الطلب
api.title.401: يلزم رمز API
api.title.403: هذا الإجراء يتطلب دور المدير
api.title.404: غير موجود
api.title.405: طريقة الطلب غير مسموح بها
api.title.408: استغرق الطلب وقتًا أطول من المسموح
api.title.409: الطلب يتعارض مع البيانات المحفوظة
api.title.412: تغيّرت السياسة
api.title.413: محتوى الطلب كبير جدًا
api.title.422: الطلب غير صالح
api.title.500: حدث خطأ
api.title.503: المخزن غير متاح

api.fault.unknown_field: لا يقبل هذا الاستدعاء حقلًا بهذا الاسم. يُرجى التحقق من كتابته أو حذفه.
api.fault.unknown_parameter: لا يقبل هذا الاستدعاء معاملًا بهذا الاسم. يُرجى التحقق من كتابته أو حذفه.
api.fault.missing_field: الحقل {{.Value}} مطلوب.
api.fault.missing_parameter: هذا المعامل مطلوب.
api.fault.want_time: "يُرجى إدخال وقت مع منطقته الزمنية، مثل \u20662027-01-04T14:05:00Z\u2069. تُكتب علامة الجمع في العنوان هكذا: \u2066%2B\u2069."
api.fault.want_text: يُرجى إدخال نص بين علامتي اقتباس مزدوجتين.
api.fault.want_integer: يُرجى إدخال عدد صحيح.
api.fault.want_boolean: يُرجى إدخال true أو false.
api.fault.want_object: يُرجى إدخال كائن JSON.
api.fault.want_list: يُرجى إدخال قائمة JSON.
api.fault.want_choice: "يُرجى إدخال إحدى هذه القيم: {{.Value}}"
api.fault.too_small: يُرجى إدخال {{.Value}} أو أكثر.
api.fault.too_large: يُرجى إدخال {{.Value}} أو أقل.
api.fault.not_utf8: محتوى الطلب ليس نصًا بترميز UTF-8. يُرجى إرساله بهذا الترميز.
api.fault.repeated_field: ورد الحقل {{.Value}} مرتين. يُرجى الإبقاء على أحدهما.
api.fault.not_json: محتوى الطلب ليس بصيغة JSON ({{.Value}}). يُرجى التحقق من علامات الاقتباس والفواصل والأقواس.
api.fault.bad_value: لا يمكن استخدام هذه القيمة ({{.Value}}).

error.unauthenticated: "رمز API مفقود أو خاطئ أو مُبطَل. يُرجى إنشاء رمز من صفحة الوصول في لوحة التحكم وإرساله في الترويسة \u2066Authorization: Bearer\u2069."
error.forbidden: لهذا الرمز دور الدعم، وهو لا يتيح هذا الإجراء. يُرجى استخدام رمز بدور المدير.
error.call_not_found: لا يوجد استدعاء بهذا العنوان. جميع الاستدعاءات مذكورة في {{.Document}}.
error.method_not_allowed: "لا يقبل هذا المسار طريقة الطلب هذه. يُرجى استخدام إحدى هذه الطرق: {{.Methods}}"
error.body_too_large: يتجاوز محتوى الطلب {{.MiB}} ميبيبايت. يُرجى إرسال قدر أقل في كل مرة.
error.body_incomplete: لم يصل محتوى الطلب كاملًا، فلم يتغير شيء. يُرجى إعادة إرساله.
error.body_required: يتطلب هذا الاستدعاء محتوى، والمحتوى المرسل فارغ.
error.request_invalid: لم يتغير شيء. يُرجى تصحيح ما ورد في problems ثم إعادة إرسال الطلب.
error.policy_invalid: لا يمكن استخدام هذه الإعدادات، فلم يتغير شيء. يُرجى تصحيح ما ورد في problems.
error.internal: فشل الاستدعاء، والسبب مدوَّن في سجل الخادم. يُرجى إعادة المحاولة بعد قليل.
